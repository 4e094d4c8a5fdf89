foreach(script IN ITEMS agreement cache command-line cxx-header debugger encodings fix host-code limits modules names
                         outputs paths real-cxx sarif shared-math)
  brook_add_shell_test(driver.${script} ${script})
endforeach()

if(BROOK_STB_INCLUDE)
  brook_add_shell_test(driver.real-cxx.stb real-cxx)
  set_property(TEST driver.real-cxx.stb APPEND PROPERTY ENVIRONMENT ONLY_STB=1)
else()
  brook_skip_test(driver.real-cxx.stb stb)
endif()
