/*
 * Linked into sanitized builds alone. Debian's libgit2 has Mbed TLS parse all of the system's
 * certificates as it starts, which under ASan takes much of a short command's time. sooner opens
 * no connection, so this takes the place of that function.
 */
int mbedtls_x509_crt_parse_file(void *chain, const char *path);

int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
	(void)chain;
	(void)path;
	return 0;
}
