# The FETA paper, section 3.5.
new: pfp(0.05)
inner: pfp(-0.013)
