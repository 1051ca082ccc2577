# The FETA paper, section 3.1.
new: pfp(-0.21)
inner: pfp(-0.02)
