-- An import looks up what earlier ones brought. `json_valid` keeps a damaged record from failing the upgrade.
CREATE INDEX features_by_listing ON features (project, coalesce(state ->> '$.listed.key', state ->> '$.plan.title'))
    WHERE json_valid(state) AND json_type(state, '$.listed') = 'object';
CREATE INDEX goals_with_backlog ON goals (project)
    WHERE json_valid(state) AND json_array_length(state, '$.checklist.ideas') > 0;
