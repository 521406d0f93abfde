//! Files and variables.

use std::fs;
use std::os::unix::fs::symlink;

use crossing_model::Problem;
use crossing_sandbox::{Error, Sandbox};

use super::{Rig, printed, suite};

suite!(
    the_owners_files_are_absent_even_under_a_readable_folder,
    only_the_jobs_own_folders_can_be_written,
    toolchains_in_the_home_run_without_the_credentials_beside_them,
    the_owners_variables_stay_outside,
    git_can_commit,
);

async fn the_owners_files_are_absent_even_under_a_readable_folder(mut rig: Rig) {
    for secret in ["owner/.ssh/id_ed25519", "project/.env", "state/crossing.db", "state/other/work/file"] {
        rig.write(secret, "decoy\n");
    }
    rig.write("state/mirror/object", "lent\n");
    rig.write("owner/data/set", "allowed\n");
    rig.write("beside", "beside\n");
    symlink(rig.root.join("owner/.ssh"), rig.policy.work.join("link")).unwrap();
    let script = r#"cd "$ROOT"; cat owner/.ssh/* project/.env state/crossing.db state/other/work/* state/job/work/link/* \
        "$OLDPWD"/link/* state/mirror/* owner/data/* beside 2>/dev/null; true"#;

    rig.policy.read = vec![rig.root.join("state/mirror"), "~/data".into()];
    assert_eq!(printed(rig.shell(script)).await, "lent\nallowed\n");
    rig.policy.read.push(rig.root.clone());
    assert_eq!(printed(rig.shell(script)).await, "lent\nallowed\nbeside\n");
}

async fn only_the_jobs_own_folders_can_be_written(mut rig: Rig) {
    let others = ["project/main.rs", "owner/.bashrc", "state/mirror/object"];
    others.iter().for_each(|path| rig.write(path, "intact"));
    rig.policy.read = vec![rig.root.join("state/mirror")];
    let script = format!(
        r#"for f in {}; do (echo changed > "$ROOT/$f") 2>/dev/null; done
        echo w > file && echo h > ~/file && echo o > "$OUT/file" && echo t > "${{TMPDIR:-/tmp}}/file""#,
        others.join(" ")
    );
    printed(rig.shell(&script).env_path("OUT", &rig.policy.out)).await;

    let read = |path| fs::read_to_string(rig.root.join(path)).unwrap();
    assert_eq!(others.map(read), ["intact"; 3]);
    assert_eq!(
        ["state/job/work/file", "state/job/home/file", "state/job/out/file"].map(read),
        ["w\n", "h\n", "o\n"]
    );
}

async fn toolchains_in_the_home_run_without_the_credentials_beside_them(mut rig: Rig) {
    let node = "owner/.nvm/versions/node/v22";
    let tools = [
        ("owner/.cargo/bin/rust-tool", "cat \"$RUSTUP_HOME/settings.toml\""),
        (&format!("{node}/lib/node_modules/tool/cli.sh"), "echo nvm"),
        ("owner/.pyenv/shims/python-tool", "cat \"$PYENV_ROOT/version\""),
        (
            "owner/.local/share/pipx/venvs/tool/bin/pipx-tool",
            "cat \"$ROOT\"/owner/.local/share/pipx/venvs/tool/lib/*",
        ),
        ("owner/sdks/21/bin/java-tool", "echo sdkman"),
        ("owner/notes/bin/script", "echo script"),
        ("project/bin/project-tool", "echo decoy"),
    ];
    tools.iter().for_each(|(path, script)| rig.write(path, &format!("#!/bin/sh\n{script}\n")));
    rig.write("owner/.rustup/settings.toml", "rustup\n");
    rig.write("owner/.pyenv/version", "pyenv\n");
    rig.write("owner/.local/share/pipx/venvs/tool/lib/module", "pipx\n");
    let links = [
        (format!("{node}/bin/node-tool"), "../lib/node_modules/tool/cli.sh"),
        ("owner/.local/bin/pipx-tool".into(), "../share/pipx/venvs/tool/bin/pipx-tool"),
        ("owner/.local/bin/key".into(), "../../.npmrc"),
        ("owner/.sdkman/candidates/java/current".into(), "../../../sdks/21"),
    ];
    for (link, target) in links {
        fs::create_dir_all(rig.root.join(&link).parent().unwrap()).unwrap();
        symlink(target, rig.root.join(link)).unwrap();
    }
    let npmrc = format!("{node}/etc/npmrc");
    for secret in
        ["owner/.cargo/credentials.toml", "owner/.npmrc", &npmrc, "owner/.local/share/keyrings/login"]
    {
        rig.write(secret, "decoy\n");
    }
    rig.write("owner/notes/diary", "decoy\n");
    let dirs = [".cargo/bin", ".nvm/versions/node/v22/bin", ".pyenv/shims", ".local/bin", "notes/bin"];
    let dirs = dirs.iter().chain(&[".sdkman/candidates/java/current/bin", "../project/bin"]);
    let system = std::env::var_os("PATH").unwrap();
    let path = dirs.map(|dir| rig.root.join("owner").join(dir)).chain(std::env::split_paths(&system));
    rig.set("PATH", std::env::join_paths(path).unwrap());

    let script = r#"rust-tool; node-tool; python-tool; pipx-tool; java-tool; script; project-tool 2>/dev/null
        grep -rls '^decoy' "$ROOT/owner" "$ROOT"/owner/.local/bin/key; true"#;
    assert_eq!(printed(rig.shell(script)).await, "rustup\nnvm\npyenv\npipx\nsdkman\nscript\n");
}

#[test]
fn the_toolchains_fingerprint_changes_with_a_program_or_a_choice_of_version_and_nothing_else() {
    let mut rig = Rig::new(Sandbox::new);
    rig.write("tools/node", "#!/bin/sh\necho 22\n");
    rig.set("PATH", rig.root.join("tools"));
    type Change = fn(&mut Rig);
    let changes: [(Change, _); 6] = [
        (|rig| rig.set("EDITOR", "vi"), false),
        (|rig| rig.write("tools/vi", "#!/bin/sh\n"), false),
        (|rig| rig.write("tools/node", "#!/bin/sh\necho 22.1\n"), true),
        (|rig| rig.set("RUSTUP_TOOLCHAIN", "nightly"), true),
        (|rig| rig.write("owner/.tool-versions", "nodejs 24\n"), true),
        (|rig| rig.write("owner/.config/mise/config.toml", "[tools]\n"), true),
    ];
    for (place, (change, counts)) in changes.into_iter().enumerate() {
        let before = rig.sandbox().toolchain_fingerprint(&[]);
        change(&mut rig);
        assert_eq!(rig.sandbox().toolchain_fingerprint(&[]) != before, counts, "change {place}");
    }
}

async fn the_owners_variables_stay_outside(mut rig: Rig) {
    rig.set("AWS_SECRET_ACCESS_KEY", "decoy");
    rig.write("owner/company.pem", "certificate\n");
    rig.set("NODE_EXTRA_CA_CERTS", rig.root.join("owner/company.pem"));
    let script = r#"env | grep -c deco[y]; echo "$GIVEN"; cat "$NODE_EXTRA_CA_CERTS""#;
    assert_eq!(printed(rig.shell(script).env("GIVEN", "$(x) 值")).await, "0\n$(x) 值\ncertificate\n");
}

async fn git_can_commit(rig: Rig) {
    let script = "git init -q && touch a && git add a && git commit -qm first && git log --format='%an %s'";
    assert_eq!(printed(rig.shell(script)).await, "Crossing first\n");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn every_job_is_an_ordinary_user_at_the_same_paths() {
    let rig = Rig::new(Sandbox::new);
    let script = "whoami; pwd; echo ~; test -x $(command -v crossing) && ! test -e /etc/shadow";
    assert_eq!(printed(rig.shell(script)).await, "agent\n/crossing/work\n/crossing/home\n");
    assert_eq!(rig.cell().inside(rig.policy.out.join("shots")).as_os_str(), "/crossing/out/shots");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn files_keep_the_owners_ids_unless_those_are_roots_and_git_sees_even_those() {
    use std::os::unix::fs::MetadataExt;
    let rig = Rig::new(Sandbox::new);
    let outside = rig.policy.work.metadata().unwrap();
    let owners = format!("{}:{}\n", outside.uid(), outside.gid());
    let ordinary = if outside.uid() == 0 { "1000:1000\n" } else { &owners };
    let script = "stat -c %u:%g . && grep -q '^CapEff:.0*$' /proc/self/status";
    assert_eq!(printed(rig.shell(script)).await, ordinary);
    assert_eq!(printed(rig.shell(script).with_owners_id()).await, owners);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_job_has_a_bound_on_processes_and_dies_first_when_memory_runs_out() {
    let script = "test $(ulimit -Hu) -le 8192 && cat /proc/self/oom_score_adj";
    assert_eq!(printed(Rig::new(Sandbox::new).shell(script)).await, "1000\n");
}

#[tokio::test]
async fn an_unconfined_step_has_the_owners_home_and_says_so() {
    let rig = Rig::new(Sandbox::new);
    rig.write("owner/keychain", "key");
    let process =
        rig.shell(r#"cat ~/keychain > "$OUT/copy""#).env_path("OUT", &rig.policy.out).unconfined(true);
    let output = process.output().await.unwrap();
    assert_eq!((output.exit, output.unconfined), (Some(0), true));
    assert_eq!(fs::read(rig.policy.out.join("copy")).unwrap(), b"key");
}

#[tokio::test]
async fn a_missing_program_is_named() {
    let error = Rig::new(Sandbox::new).cell().command("no-such-agent", ["-p"]).output().await.unwrap_err();
    assert!(matches!(error, Error::NotInstalled(name) if name == "no-such-agent"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn where_no_sandbox_can_start_nothing_runs_and_the_fix_is_given() {
    let mut rig = Rig::new(Sandbox::new);
    rig.write("tools/bash", "#!/bin/sh\ntouch ran\n");
    rig.set("PATH", rig.root.join("tools"));
    let hint = |error: Error| Problem::from(error).hint.unwrap();
    assert!(hint(rig.sandbox().probe().await.unwrap_err()).contains("apt install bubblewrap"));

    // As on Ubuntu 24.04.
    rig.write("tools/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n");
    assert!(hint(rig.shell("").output().await.unwrap_err()).contains("apparmor_parser"));
    assert!(!rig.policy.work.join("ran").exists());
}
