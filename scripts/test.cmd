@rem The same as scripts/test, for Windows.
@"%~dp0lib\tasks.cmd" test %*
