# The FETA paper, section 3.3.
new: pfp(0.034)
inner: 0.87*pfp(0.013) + 0.13*singleton
