brook_add_shell_test(lsp.session session)
