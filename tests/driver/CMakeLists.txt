foreach(script IN ITEMS agreement cache command-line cxx-header debugger encodings fix host-code limits modules names
                         outputs paths real-cxx sarif)
  brook_add_shell_test(driver.${script} ${script})
endforeach()
