# The FETA paper, section 3.3.
new: pfp(0.034)
inner: pfp(0.003)
