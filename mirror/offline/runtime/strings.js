// Code that a script runs from a string. There is no parser here, so only plain uses are adapted.

const CODE_TOKEN =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\/.*|\/\*[^]*?\*\/|(?:var|let|const)\s+location\b|(?<![\w$.])((?:(?:window|document|self|top|parent)\.)*location)\b(?:(?=\s*[.[])|(\s*=)(?!=|>))/g;

/** Adapted scripts pass what they give to `eval` and `Function` through this. @param {unknown} code */
function adaptedCode(code) {
  if (typeof code !== "string" || !code.includes("location")) return code;
  return code.replace(CODE_TOKEN, (token, use, assignment) => {
    if (!use) return token;
    if (!assignment) return `__mirror.at(${use})`;
    const mayBeVariable = use === "location" && /(var|let|const)\s+location\b|[(,]\s*location\s*[,)]/.test(code);
    return mayBeVariable ? token : `__mirror.at(${use}).href${assignment}`;
  });
}

function installTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    patchMethod(window, name, (original, _, [action, ...rest]) =>
      original.call(window, adaptedCode(action), ...rest),
    );
  }
}
