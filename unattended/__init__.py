"""All that lets a hunt be left alone: settings, services, news, pauses and the live page."""
