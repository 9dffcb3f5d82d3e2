@rem The same as scripts/run, for Windows.
@"%~dp0lib\tasks.cmd" run %*
