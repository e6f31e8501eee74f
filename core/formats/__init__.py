"""Files as they are read and written: text, tables, folders, hashes, licence names, versions and pages."""
