@echo off
setlocal
set "check=import sys; sys.exit(sys.hexversion < 0x30b0000)"
set "python=py -3"
%python% -c "%check%" <nul >nul 2>nul
if errorlevel 1 set "python=python"
%python% -c "%check%" <nul >nul 2>nul
if errorlevel 1 (
    echo Python 3.11 or later is needed, and none is on PATH. 1>&2
    exit /b 1
)
%python% "%~dp0tasks.py" %*
exit /b %errorlevel%
