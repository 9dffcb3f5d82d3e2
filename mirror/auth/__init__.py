"""Being signed in: cookie files, forms, lapsed logins, and keeping secrets out of the copy."""
