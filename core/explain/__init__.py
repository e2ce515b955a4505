"""One package for each view. An analysis decides; passes and pictures obey its records."""
