//! The inbox as one number, for a shell to show while no page runs.

use crossing_model::{FeatureId, GoalId, TestFlightCommand};
use crossing_protocol::{Command, InboxItem, OutboxState, ProjectCommand, ProjectView, TestFlightItem, View};

use crate::state::State;

/// What the desktop says needs the owner, less what the outbox already answers.
pub fn count(state: &State) -> usize {
    let projects = state.views.values().filter_map(|view| match &**view {
        View::Project(project) => Some(project),
        _ => None,
    });
    projects.map(|project| count_in(state, project)).sum()
}

fn count_in(state: &State, view: &ProjectView) -> usize {
    let (mut features, mut goals) = (Vec::<&FeatureId>::new(), Vec::<&GoalId>::new());
    let mut builds = Vec::new();
    let mut commands = Vec::new();
    for queued in state.outbox.iter().filter(|it| it.entry.state == OutboxState::Waiting) {
        match &queued.entry.request.command {
            Command::Project { project, command, .. } if *project == view.entry.id => match command {
                ProjectCommand::Verdicts { verdicts } => {
                    commands.push(command);
                    features.extend(verdicts.iter().map(|signed| &signed.verdict.feature));
                }
                ProjectCommand::Answer { feature, .. }
                | ProjectCommand::Retry { feature }
                | ProjectCommand::Drop { feature } => features.push(feature),
                ProjectCommand::Go { goal, .. }
                | ProjectCommand::Pause { goal }
                | ProjectCommand::Resume { goal }
                | ProjectCommand::Stop { goal } => goals.extend(goal),
                ProjectCommand::FixBuild { build, .. }
                | ProjectCommand::OpenedBuild { build }
                | ProjectCommand::DismissBuild { build } => builds.push(build),
                ProjectCommand::Discard { goal } | ProjectCommand::Revise { goal, .. } => goals.push(goal),
                ProjectCommand::Testflight { .. } | ProjectCommand::Start { .. } => commands.push(command),
                _ => {}
            },
            _ => {}
        }
    }
    let answered = |item: &InboxItem| match item {
        InboxItem::Verify { features: tiles, .. } => {
            tiles.iter().filter(|tile| features.contains(&&tile.feature)).count()
        }
        InboxItem::Blocked { feature, .. } => usize::from(features.contains(&feature)),
        InboxItem::Plan { goal } | InboxItem::Stuck { goal } => usize::from(goals.contains(&goal)),
        InboxItem::Build { build, .. } => usize::from(builds.contains(&&build.build.id)),
        InboxItem::Testflight { item } => usize::from(commands.iter().any(|command| answers(command, item))),
        InboxItem::MergeWaits { .. } | InboxItem::Trigger { .. } => 0,
    };
    view.inbox.iter().map(|item| item.count() - answered(item)).sum()
}

fn answers(command: &ProjectCommand, item: &TestFlightItem) -> bool {
    match (command, item) {
        (ProjectCommand::Testflight { command }, item) => match (command, item) {
            (TestFlightCommand::Dismiss { feedback }, TestFlightItem::Feedback(view)) => {
                *feedback == view.feedback.id
            }
            (TestFlightCommand::Declare { .. }, TestFlightItem::Encryption { .. }) => true,
            (command, item) => {
                *command == TestFlightCommand::Refresh && matches!(item, TestFlightItem::Held { .. })
            }
        },
        (ProjectCommand::Start { spec, .. }, TestFlightItem::Feedback(view)) => spec.text == view.spec.text,
        (ProjectCommand::Verdicts { verdicts }, TestFlightItem::Feedback(view)) => {
            verdicts.iter().any(|signed| signed.verdict.note == view.spec.text)
        }
        _ => false,
    }
}
