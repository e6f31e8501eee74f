"""The `work` folder: its database, its images, and the tables that several stages share."""
