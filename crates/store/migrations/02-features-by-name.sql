-- A plan's ids are looked up whatever their letter case. SQLite folds only ASCII, so the other ids are listed apart.
CREATE INDEX features_by_name ON features (project, id COLLATE NOCASE, status);
CREATE INDEX features_beyond_ascii ON features (project, id, status) WHERE id GLOB '*[^ -~]*';
