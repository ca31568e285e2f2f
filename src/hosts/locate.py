"""Says where this interpreter and its libraries are, and compiles the package for it."""

import sys

# The working folder may hold a student's random.py.
sys.path[:] = [folder for folder in sys.path if folder]


def main(package: str) -> None:
    import compileall
    import json
    import os
    import site

    if sys.hexversion < 0x03090000:
        sys.exit("it is Python " + sys.version.split()[0])
    # The host may run as another user.
    os.umask(0o022)
    compileall.compile_dir(package, quiet=2)
    standard = os.path.dirname(os.__file__)
    libraries = [os.path.join(prefix, "lib") for prefix in (sys.base_prefix, sys.base_exec_prefix)]
    path = [
        folder for folder in sys.path if folder.startswith(standard) and "-packages" not in folder
    ]
    if site.ENABLE_USER_SITE:
        path.append(site.getusersitepackages())
    path += [folder for folder in site.getsitepackages() if os.path.isdir(folder)]
    executable = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    print(json.dumps({"executable": executable, "path": [*path, package], "read": libraries}))


main(sys.argv[1])
