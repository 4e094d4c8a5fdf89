add_executable(layouts)
brook_add_sources(layouts main.br)
