C Calls of ENTRY points, and calls with alternate returns.
C RUN: %verdicts -cpp -DBAD=0
C RUN: %compare -cpp -DBAD=0
C RUN: %compare -cpp -DBAD=63
C RUN: %compare -cpp -DBAD=0 -O0 -fcheck=bounds
      program main
      double precision a(4, 100), b(100), half, twice, third
      call setup(3d0)
C CHECK: :[[@LINE+1]]: parallelized
      do i = 1, 100
        call fill(a(1, i), 4, i)
        call scale(4, a(1, i))
        call named('ab', a(2, i))
      end do
C CHECK: :[[@LINE+1]]: parallelized
      do i = 1, 100
        b(i) = half(a(1, i)) + twice(a(2, i)) + third(a(3, i))
      end do
C CHECK: :[[@LINE+1]]: sequential: {{.*}} 'factor'
      do i = 1, 100
        call setup(b(i))
        call scale(4, a(1, i))
      end do
C Its entries have results of two types.
C CHECK: :[[@LINE+1]]: sequential: {{.*}} 'iround'
      do i = 1, 100
        b(i) = b(i) + iround(1.5*i)
      end do
C CHECK: :[[@LINE+1]]: parallelized
      do 30 i = 1, 100
        call classify(i, *10, b(i), *20)
        b(i) = b(i) + 1
   10   b(i) = b(i) + 2
        goto 30
   20   b(i) = -b(i)
   30 continue
C CHECK: :[[@LINE+1]]: sequential: line [[@LINE+2]] can leave
      do i = 1, 100
        call classify(i + 2, *40, b(i), *40)
      end do
   40 print *, i, a, b
      if (BAD .gt. 0) b(max(BAD, 1)) = 1d30
C CHECK: :[[@LINE+1]]: parallelized
      do i = 1, 100
        call check(b(i), *50)
        b(i) = b(i)/2
      end do
      print *, b
      stop
   50 print *, 'too large', i
      stop 3
      end

      subroutine setup(x)
      double precision x, v(n), factor, y
      character*(*) name
      save factor
      factor = x
      return
      entry fill(v, n, k)
      do j = 1, n
        v(j) = j + k
      end do
      entry scale(n, v)
      do j = 1, n
        v(j) = v(j)*factor
      end do
      return
      entry named(name, y)
      y = y + len(name)
      end

      double precision function half(x)
      double precision x, twice, third
      entry third(x)
      half = x/2
      return
      entry twice(x)
      twice = 2*x
      end

      function round(x)
      round = anint(x)
      return
      entry iround(x)
      iround = nint(x)
      end

      subroutine classify(i, *, x, *)
      double precision x
      x = x + 0.5d0
      if (mod(i, 7) .eq. 0) return 2
      if (mod(i, 5) .gt. 1) return
      return mod(i, 5)*3 - 2
      end

      subroutine check(x, *)
      double precision x
      if (x .gt. 1d20) return 1
      end
