// The page's half of webgl1.py.
(() => {
    const gl = document.createElement("canvas").getContext("webgl");
    gl.getSupportedExtensions().forEach((name) => gl.getExtension(name));
    const drawBuffers = gl.getExtension("WEBGL_draw_buffers");
    const instancing = gl.getExtension("ANGLE_instanced_arrays");
    const { build, errors } = programsOf(gl);

    function makeTexture(unit, { isCube, levels, filters, wrap }) {
        const kind = isCube ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D;
        const texture = gl.createTexture();
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(kind, texture);
        levels.forEach(({ width, height, faces }, level) => faces.forEach((texels, face) => gl.texImage2D(
            isCube ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : kind, level, gl.RGBA, width, height, 0, gl.RGBA,
            gl.FLOAT, new Float32Array(texels),
        )));
        gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, gl[filters[0]]);
        gl.texParameteri(kind, gl.TEXTURE_MAG_FILTER, gl[filters[1]]);
        [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis) => gl.texParameteri(kind, axis, gl[wrap]));
        return texture;
    }

    function makeTarget(size, clear) {
        const faces = [new Array(size * size * 4).fill(clear)];
        const levels = [{ width: size, height: size, faces }];
        return makeTexture(0, { levels, filters: ["NEAREST", "NEAREST"], wrap: "CLAMP_TO_EDGE" });
    }

    function attach(location, texture) {
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0 + location, gl.TEXTURE_2D, texture, 0);
    }

    function setAttributes(streams) {
        for (let at = 0; at < gl.getParameter(gl.MAX_VERTEX_ATTRIBS); at++) gl.disableVertexAttribArray(at);
        for (const [location, numbers, divisor] of streams) {
            gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
            gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(numbers), gl.STATIC_DRAW);
            gl.enableVertexAttribArray(location);
            gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 0, 0);
            instancing.vertexAttribDivisorANGLE(location, divisor);
        }
    }

    function draw(job) {
        const { size, colours } = job;
        const program = build(job.vertex, job.fragment, job.attributes);
        gl.useProgram(program);
        const targets = colours.map(() => makeTarget(size, job.clear));
        gl.bindTexture(gl.TEXTURE_2D, null);
        gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
        colours.forEach((location, at) => attach(location, targets[at]));
        drawBuffers.drawBuffersWEBGL(Array.from(
            { length: Math.max(...colours) + 1 },
            (_, at) => (colours.includes(at) ? gl.COLOR_ATTACHMENT0 + at : gl.NONE),
        ));
        job.textures.forEach((each, unit) => makeTexture(unit, each));
        for (const [name, setter, numbers] of job.uniforms) {
            const location = gl.getUniformLocation(program, name);
            setter.includes("Matrix") ? gl[setter](location, false, numbers) : gl[setter](location, numbers);
        }
        setAttributes(job.streams);
        gl.viewport(0, 0, size, size);
        gl.frontFace(gl[job.frontFace]);
        instancing.drawArraysInstancedANGLE(gl[job.mode], job.first, job.vertices, job.instances);
        const pictures = targets.map((texture) => {
            const pixels = new Float32Array(size * size * 4);
            gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
            attach(0, texture);
            gl.readPixels(0, 0, size, size, gl.RGBA, gl.FLOAT, pixels);
            return Array.from(pixels);
        });
        const error = gl.getError();
        if (error) throw new Error(`WebGL error 0x${error.toString(16)}`);
        return pictures;
    }

    window.webgl1 = { errors, draw };
})();
