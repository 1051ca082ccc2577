path: out.opsahl-ucsocial
credit: CollegeMsg (Opsahl and Panzarasa 2009), in KONECT's form.
