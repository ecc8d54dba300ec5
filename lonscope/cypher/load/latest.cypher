// The name of the newest study. Browser's login command appends columns to it.
OPTIONAL MATCH (s:Study:Lonscope)
WITH s ORDER BY s.created DESC LIMIT 1
RETURN s.study AS study
