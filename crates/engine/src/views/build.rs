//! Builds: their list, their place on a card and in the inbox, and their logs.

use std::collections::BTreeSet;

use crossing_model::{Build, BuildState, BuiltFeature, Feature};
use crossing_protocol::{
    BuildActions, BuildLogView, BuildStatus, BuildSummary, BuildView, BuildsView, BuiltFeatureView,
    CardBuild, InboxItem, Tile,
};

use super::Board;
use crate::engine::Shared;

impl Board<'_> {
    pub(super) fn builds(&self) -> BuildsView {
        let project = self.project;
        BuildsView {
            project: project.id.clone(),
            names: project.config.builds.iter().map(|step| step.name.clone()).collect(),
            builds: project.builds.values().rev().map(|build| self.build(build)).collect(),
            testflight: self.testflight(),
        }
    }

    fn build(&self, build: &Build) -> BuildView {
        let project = self.project;
        let feature = |built: &BuiltFeature| {
            let now = project.features.get(&built.id);
            BuiltFeatureView {
                feature: built.clone(),
                status: now.map(|feature| feature.status),
                stale: now.is_some_and(|feature| feature.commit() != Some(&built.commit)),
            }
        };
        let is_latest = project.latest_builds().any(|latest| latest.id == build.id);
        BuildView {
            build: summary(build),
            features: build.features.iter().map(feature).collect(),
            left_out: build.left_out.clone(),
            failure: build.failure().cloned(),
            reason: build.failure().map(ToString::to_string),
            job: project.job_of_build(build).filter(|_| build.is_under_way()).map(|job| job.id),
            started_at: build.started_at,
            ended_at: build.ended_at,
            can: BuildActions {
                stop: build.is_under_way(),
                retry: is_latest && (build.stopped || build.failure().is_some()),
                fix: is_latest && build.can_fix(),
            },
        }
    }

    pub(super) fn card_builds(&self, feature: &Feature) -> Vec<CardBuild> {
        let on_card = |build: &Build| {
            let holds = build.commit_of(feature.id())?;
            Some(CardBuild {
                build: summary(build),
                holds: holds.clone(),
                stale: Some(holds) != feature.commit(),
            })
        };
        self.project.builds_of(feature.id(), feature.commit()).into_iter().filter_map(on_card).collect()
    }

    /// The builds that hold every feature of a batch as it stands. One that failed has an item of its own.
    pub(super) fn batch_builds(&self, tiles: &[Tile]) -> Vec<BuildSummary> {
        let wanted: BTreeSet<_> = tiles.iter().map(|tile| (&tile.feature, &tile.commit)).collect();
        let holds_all = |build: &Build| {
            build.features.iter().filter(|it| wanted.contains(&(&it.id, &it.commit))).count() == tiles.len()
        };
        let rank = |build: &Build| {
            let ready = build.state == BuildState::Ready;
            ((ready || build.is_under_way()) && holds_all(build)).then_some(ready)
        };
        self.project.best_builds(rank).into_iter().map(summary).collect()
    }

    /// A failed build, or a ready one that the owner asked for and that no batch in `items` shows.
    pub(super) fn build_items(&self, items: &[InboxItem]) -> Vec<InboxItem> {
        let in_batch = |build: &Build| {
            items.iter().any(|item| {
                matches!(item, InboxItem::Verify { builds, .. } if builds.iter().any(|it| it.id == build.id))
            })
        };
        let is_news = |build: &&Build| {
            build.failure().is_some()
                || build.state == BuildState::Ready && build.requested && !in_batch(build)
        };
        // A request may have been answered with an earlier build.
        let unseen = self.project.latest_builds().filter_map(|latest| {
            let counts = |build: &&Build| build.id == latest.id || build.state == BuildState::Ready;
            self.project.builds_named(&latest.step.name).filter(counts).find(|build| !build.seen)
        });
        let news = unseen.filter(is_news);
        news.filter_map(|build| {
            Some(InboxItem::Build { since: build.ended_at?, build: Box::new(self.build(build)) })
        })
        .collect()
    }

    pub(super) fn build_log(&self, shared: &Shared, build: &Build) -> BuildLogView {
        let read = |job: &_| crate::trace::read(&shared.home, &self.project.id, *job);
        BuildLogView { lines: build.jobs.iter().flat_map(read).collect() }
    }
}

fn summary(build: &Build) -> BuildSummary {
    BuildSummary {
        id: build.id,
        number: build.number(),
        name: build.step.name.clone(),
        kind: build.step.kind,
        state: match build.state {
            _ if build.stopped => BuildStatus::Stopped,
            _ if build.awaits_room => BuildStatus::DiskFull,
            BuildState::Checking => BuildStatus::Checking,
            BuildState::Building => BuildStatus::Building,
            BuildState::Publishing => BuildStatus::Publishing,
            BuildState::Ready => BuildStatus::Ready,
            BuildState::Failed { .. } => BuildStatus::Failed,
            BuildState::Removed => BuildStatus::Removed,
        },
        commit: build.commit.clone(),
        output: build.output.clone(),
        upload: super::testflight::upload(build),
    }
}
