"""A translation service with LibreTranslate's interface. It needs the extra `server`."""
