// Compiles and links in a context of either version, for webgl.js and webgl1.js.
function programsOf(gl) {
    // Returns a program, or throws the compiler's log.
    function build(vertex, fragment, attributes = []) {
        const program = gl.createProgram();
        const shaders = [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]].map(([kind, code]) => {
            const shader = gl.createShader(kind);
            gl.shaderSource(shader, code);
            gl.compileShader(shader);
            gl.attachShader(program, shader);
            return shader;
        });
        attributes.forEach(([name, location]) => gl.bindAttribLocation(program, location, name));
        gl.linkProgram(program);
        const isLinked = gl.getProgramParameter(program, gl.LINK_STATUS);
        const logs = isLinked ? "" : shaders.map((each) => gl.getShaderInfoLog(each)).join("");
        shaders.forEach((each) => gl.deleteShader(each));
        if (isLinked) return program;
        const log = logs + gl.getProgramInfoLog(program);
        gl.deleteProgram(program);
        throw new Error(gl.isContextLost() ? "the context was lost" : log || "rejected without a message");
    }

    function errors(programs) {
        return programs.map(([vertex, fragment]) => {
            try {
                gl.deleteProgram(build(vertex, fragment));
                return "";
            } catch (error) {
                return error.message;
            }
        });
    }

    return { build, errors };
}
