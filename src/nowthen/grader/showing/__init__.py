"""A report for people and for CI: as a page, and as JUnit XML."""
