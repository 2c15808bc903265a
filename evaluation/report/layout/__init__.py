"""The figures of a report, laid out as tables, charts and pages."""
