"""One kind of file, whether it is local, in an archive, on a web server or in a bucket."""
