"""Works out each student's mark from their results, deadlines and overrides."""
