# The scripts and the page's style are built into the library, so that it plots from any folder.
fs = import('fs')
scripts = configuration_data()
foreach name : ['style', 'axes', 'lines', 'matrix', 'heat', 'roofline']
  text = fs.read(name + '.gp').replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  scripts.set('SCRIPT_' + name.to_upper(), '"' + text + '"')
endforeach
scripts.set('PAGE_STYLE', '"' + fs.read('page.css').replace('\n', '\\n') + '"')
configure_file(output: 'scripts.h', configuration: scripts)
scripts_include = include_directories('.')
