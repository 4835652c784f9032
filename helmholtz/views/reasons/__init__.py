"""The words for the reasons of each package; see `views.wording`."""
