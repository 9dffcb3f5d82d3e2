@rem The same as scripts/demo, for Windows.
@"%~dp0lib\tasks.cmd" demo %*
