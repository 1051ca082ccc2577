# The FETA paper, section 3.1.
new: 0.881*pfp(-0.22) + 0.119*singleton
inner: pfp(-0.02)
