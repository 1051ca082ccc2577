# The FETA paper, section 3.4.
new: 0.516*degree + 0.484*singleton
inner: pfp(0.015)
