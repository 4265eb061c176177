-- Where a row's events and contents are, if they are in a file of the content folder and not in the row.
ALTER TABLE provenance ADD COLUMN shelf BLOB;
