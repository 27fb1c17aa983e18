"""The report's content, as blocks that any format can show. Each module builds one or two sections."""
