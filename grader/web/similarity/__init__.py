"""The similarity report, and the zip of submissions."""
