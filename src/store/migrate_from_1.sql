-- Upgrades format 1 to format 2, which schema.sql describes. It rewrites no row.
ALTER TABLE series ADD COLUMN implementation TEXT;
ALTER TABLE trials ADD COLUMN tag TEXT;
ALTER TABLE trials ADD COLUMN proposer TEXT;
ALTER TABLE trials ADD COLUMN percent_columns TEXT;
ALTER TABLE trials ADD COLUMN generation INTEGER;
ALTER TABLE trials ADD COLUMN predicted REAL;
ALTER TABLE trials ADD COLUMN control_fraction REAL;
ALTER TABLE trials ADD COLUMN duration REAL;
CREATE TABLE queued_points (series INTEGER NOT NULL, x TEXT NOT NULL, proposer TEXT);
