// Sets MathJax up inside QuickJS, which has neither `require` nor a DOM. `readFile` comes from Python.
const PACKAGE_VERSION = "3"; // or MathJax would look for its package.json
const modules = {};

function load(path) {
  if (!modules[path]) {
    const require = (name) => {
      const parts = path.split("/").slice(0, -1);
      for (const part of name.split("/")) part === ".." ? parts.pop() : part !== "." && parts.push(part);
      return load(parts.join("/").replace(/(\.js)?$/, ".js"));
    };
    new Function("exports", "require", readFile(path))((modules[path] = {}), require);
  }
  return modules[path];
}

// Left out are the packages that keep definitions, hide errors or change what a command means, as physics does to \div.
const PACKAGES = [
  "Base", "Ams", "Boldsymbol", "Braket", "Cancel", "Cases", "Empheq", "Gensymb", "Mathtools", "Textcomp", "TextMacros",
];
for (const name of PACKAGES) load(`input/tex/${name.toLowerCase()}/${name}Configuration.js`);

const adaptor = load("adaptors/liteAdaptor.js").liteAdaptor();
load("handlers/html.js").RegisterHTMLHandler(adaptor);
const page = load("mathjax.js").mathjax.document("", {
  InputJax: new (load("input/tex.js").TeX)({
    packages: PACKAGES.map((name) => name.toLowerCase()),
    formatError: (_, error) => {
      throw new Error(error.message);
    },
  }),
  OutputJax: new (load("output/svg.js").SVG)({ fontCache: "none" }),
});

(tex, display) => adaptor.innerHTML(page.convert(tex, { display }));
