void main() {
    for (int i = 0; i < d[0]; i++) {
        switch (uint(i)) {
        case 0u: d[1] += 1;
        default: d[2] += 1;
        case 2u: d[3] += 1; break;
        case 3u: continue;
        }
        d[4] += 1;
    }
}
