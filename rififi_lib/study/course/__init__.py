"""The teaching notebooks as a course: their exercises, the students' copies, and the check of an answer."""
