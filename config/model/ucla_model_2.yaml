# The FETA paper, section 3.2.
new: pfp(0.028)
inner: pfp(0.007)
