import type { FeatureId, FeatureView, GoalView, ProjectId } from "../generated/protocol";
import { brief } from "../words/format";
import { type Replica, replica, viewIn } from "./replica";

/** Each row of a long goal names other features. */
const indexes = new WeakMap<GoalView, Map<FeatureId, FeatureView>>();

/** Every feature of an open goal is here, with or without a card. */
export function featureIn(state: Replica, project: ProjectId, id: FeatureId): FeatureView | undefined {
  for (const summary of viewIn(state, "project", project)?.goals ?? []) {
    const goal = viewIn(state, "goal", project, summary.id);
    if (!goal) continue;
    if (!indexes.has(goal)) indexes.set(goal, new Map(goal.features.map((feature) => [feature.id, feature])));
    const feature = indexes.get(goal)?.get(id);
    if (feature) return feature;
  }
  return undefined;
}

/** For a sentence. A feature that the replica no longer holds goes by its id. */
export const titleIn = (project: ProjectId) => (id: FeatureId) =>
  brief(featureIn(replica.value, project, id)?.title ?? id);
