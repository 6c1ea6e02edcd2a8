// The page's half of webgl.py. Bytes cross as arrays of numbers.
(() => {
    const gl = document.createElement("canvas").getContext("webgl2");
    const extensions = gl.getSupportedExtensions().filter((name) => gl.getExtension(name));
    const { build, errors } = programsOf(gl);

    function setUniforms(program, uniforms, blocks) {
        for (const [name, numbers] of Object.entries(uniforms)) {
            const location = gl.getUniformLocation(program, name);
            if (!location) throw new Error(`the program has no uniform ${name}`);
            gl[`uniform${numbers.length}fv`](location, numbers);
        }
        Object.entries(blocks).forEach(([name, bytes], binding) => {
            gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, name), binding);
            gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, gl.createBuffer());
            gl.bufferData(gl.UNIFORM_BUFFER, new Uint8Array(bytes), gl.STATIC_DRAW);
        });
    }

    function setDepthLevels(levels) {
        const kind = gl.TEXTURE_2D_ARRAY;
        gl.bindTexture(kind, gl.createTexture());
        levels.forEach(({ size, layers, depths }, level) => gl.texImage3D(
            kind, level, gl.DEPTH_COMPONENT32F, size, size, layers, 0, gl.DEPTH_COMPONENT, gl.FLOAT,
            new Float32Array(depths),
        ));
        gl.texParameteri(kind, gl.TEXTURE_MAX_LEVEL, levels.length - 1);
        gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
        gl.texParameteri(kind, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
        gl.texParameteri(kind, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    }

    function draw({ vertex, fragment, width, height, uniforms, blocks, depthLevels, clips }) {
        const program = build(vertex, fragment);
        gl.useProgram(program);
        setUniforms(program, uniforms, blocks);
        if (depthLevels.length) setDepthLevels(depthLevels);
        const picture = gl.createRenderbuffer();
        gl.bindRenderbuffer(gl.RENDERBUFFER, picture);
        gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA32F, width, height);
        gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
        gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, picture);
        gl.viewport(0, 0, width, height);
        const clipDistance = gl.getExtension("WEBGL_clip_cull_distance").CLIP_DISTANCE0_WEBGL;
        clips ? gl.enable(clipDistance) : gl.disable(clipDistance);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        const pixels = new Float32Array(width * height * 4);
        gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, pixels);
        const error = gl.getError();
        if (error) throw new Error(`WebGL error 0x${error.toString(16)}`);
        return Array.from(pixels);
    }

    window.webgl = { extensions, errors, draw };
})();
