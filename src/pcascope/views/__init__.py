"""What each panel shows of an analysis. The page, the report and Python all draw from here."""
