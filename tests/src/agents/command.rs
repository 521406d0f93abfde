//! An agent that is any command.

use super::*;
use crate::loopback_model::sketch;

fn command(run: &str) -> Rig {
    let mut rig = Rig::new(AgentKind::Command, Vec::new());
    rig.config.run = Some(run.to_owned());
    rig
}

fn said(text: &str) -> Activity {
    Activity::Said { text: text.to_owned() }
}

#[tokio::test]
async fn a_command_gets_its_prompt_its_variables_and_its_pictures_but_no_login() {
    let mut rig = command(
        r#"cat > prompt; env > variables
        cp "$(grep home.png prompt | cut -d'`' -f4)" picture
        echo "$CROSSING_ROLE $CROSSING_FEATURE $CROSSING_ATTEMPT"; echo; printf warning >&2
        echo '{"status": "implemented"}' > "$CROSSING_REPORT""#,
    );
    rig.pictures = vec![("home.png".to_owned(), sketch())];
    assert_eq!(rig.answer().await, json!({"status": "implemented"}));
    assert_eq!(rig.heard(), [said("maker greeting 2"), said("warning")]);
    assert!(rig.left("prompt").unwrap().starts_with("Greet the world."));
    assert_eq!(fs::read(rig.policy.work.join("picture")).unwrap(), sketch());
    assert!(!rig.left("variables").unwrap().contains(KEY));
}

#[tokio::test]
async fn a_command_may_ignore_a_long_prompt_and_flood_its_output() {
    let mut rig =
        command(r#"head -c 50000000 /dev/zero | tr '\0' x; seq 50000; echo {} > "$CROSSING_REPORT""#);
    rig.prompt = "long ".repeat(1 << 20);
    assert_eq!(rig.answer().await, json!({}));
    let heard = rig.heard();
    let end = "x".repeat(2047);
    assert_eq!(heard[0], said(&format!("{end}x\n[49995905 bytes left out]\n{end}1")));
    assert_eq!((&heard[9999], heard.last().unwrap()), (&said("10000"), &said("50000")));
    let stands_for = |activity: &Activity| match activity {
        Activity::Notice { text } => text[1..].split(' ').next().unwrap().parse().unwrap(),
        _ => 1,
    };
    assert_eq!(heard.iter().map(stands_for).sum::<u32>(), 50_000, "each line is told or counted");
}

#[tokio::test]
async fn each_ending_of_a_command_is_told_apart() {
    let (answered, failed) =
        (|text: &str| Ending::Answered(text.to_owned()), |text: &str| Ending::Failed(text.to_owned()));
    for (run, ending) in [
        ("true", Ending::NoAnswer),
        ("echo out of luck >&2; exit 3", failed("it exited with status 3. out of luck")),
        (r#"printf {} > "$CROSSING_REPORT"; exit 3"#, answered("{}")),
        (r#"printf { > "$CROSSING_REPORT"; exit 3"#, failed("it exited with status 3.")),
        (r#"printf { > "$CROSSING_REPORT""#, answered("{")),
        (r#"printf {} > "$CROSSING_REPORT"; sleep 1000 &"#, answered("{}")),
        (
            r#"ln -s other "$CROSSING_REPORT""#,
            failed("$CROSSING_REPORT cannot be read: it is a symbolic link."),
        ),
    ] {
        assert_eq!(command(run).run().await, Ok(ending), "{run}");
    }
    let mut slow = command("sleep 1000");
    slow.timeout = Duration::from_millis(100);
    assert_eq!(slow.run().await, Ok(Ending::TimedOut));
}
