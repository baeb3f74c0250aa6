"""An analysis as blocks of text, tables and charts, which the app, the CLI and the HTML report all display."""
