"""The parts of a study's chapter. Each module has `blocks(study)`, listed in `page.SECTIONS`."""
