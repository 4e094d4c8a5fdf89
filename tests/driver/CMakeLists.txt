foreach(script IN ITEMS command-line encodings fix limits names outputs paths sarif)
  brook_add_shell_test(driver.${script} ${script})
endforeach()
