int find(int limit) {
    for (int i = 1; ; i++) {
        for (int j = 1; j < 10; j++) {
            if (j == i) continue;
            if (j > i + 1) break;
            if (i * j > limit) return 100 * i + j;
        }
    }
}
void main() { d[1] = find(d[0]); }
