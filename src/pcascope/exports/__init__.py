"""What users take away: tables, a report, a methods paragraph and a script."""
