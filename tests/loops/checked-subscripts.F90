! A subscript that is computed from data is checked against its declared bounds. If one is outside,
! all that the threads did is undone and the original loop runs.
! RUN: %verdicts -DSTRAY=0
! RUN: %compare -DSTRAY=0
! RUN: %compare -DSTRAY=3
! RUN: %compare -DSTRAY=480
! RUN: %compare -DSTRAY=999
program deposits
  real(8) :: h(20), x(1000), w(1020), field(20), g(5, 4), total
  common /mesh/ h, x, field, g
  external :: unknown
  call start
  call count(h, 20, x, 1000)
  print *, h, sum(x)

  call start
  w(:20) = 0
  w(21:) = x
  call count(w(1), 20, w(21), 1000)
  print *, w(:20), sum(w)

  call start
  call through(unknown, h, x)
  print *, h, sum(x)

  call start
  total = 0
  k = 0
  ! CHECK: :[[@LINE+3]]: parallelized
  ! CHECK: 'h' is an array reduction
  ! CHECK: test: each computed subscript keeps to its declared bounds
  do i = 1, 1000
    k = k + 2
    x(i) = x(i) + field(1 + int(x(i))/30)
    total = total + x(i)
    call add(h, 20, x(i))
  end do
  print *, h, sum(x), total, k, i

  call start
  call plane(g, 5, 4, x)
  print *, g
  call unsized(h, x)
  call running(h, 20, x)
  print *, h, sum(x)
  call start
  call reporting(h, 20, x)
contains
  ! The stray update of h(20 + 1000) adds to x(1000), which a later iteration reads.
  subroutine start
    h = 0
    g = 0
    field = 1
    x = [(mod(7*i, 18), i = 1, 1000)]
    if (STRAY > 0) x(max(STRAY, 1)) = 1018
  end
end

subroutine count(h, m, x, n)
  real(8) :: h(m), x(n)
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: test: each computed subscript
  do i = 1, n
    k = int(x(i)) + 2
    h(k) = h(k) + 1
  end do
end

subroutine through(procedure, h, x)
  real(8) :: h(20), x(1000)
  call procedure(h, x)
end

subroutine unknown(h, x)
  real(8) :: h(-1:18), x(1000)
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: test: each computed subscript
  do i = 1, 1000
    h(int(x(i))) = h(int(x(i))) + 2
  end do
end

subroutine add(h, m, position)
  real(8) :: h(m), position
  k = int(position) + 1
  h(k) = h(k) + 1
end

! The first subscript strays into the next column.
subroutine plane(g, m, n, x)
  real(8) :: g(m, n), x(1000)
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 1000
    k = int(x(i)/4) + 1
    if (k > 5) k = 7
    j = mod(i, 3) + 1
    g(k, j) = g(k, j) + 1
  end do
end

subroutine unsized(h, x)
  real(8) :: h(*), x(1000)
  ! CHECK: :[[@LINE+1]]: sequential: 'h'
  do i = 1, 1000
    k = int(x(i)) + 1
    h(k) = h(k) + 1
  end do
end

subroutine running(h, m, x)
  real(8) :: h(m), x(1000)
  ! CHECK: :[[@LINE+1]]: sequential:
  do i = 1, 900
    k = int(x(i)/1000) + 1
    h(k) = h(k) + 1
    x(i) = h(k)
  end do
end

! Only without the stray update does the last iteration report.
subroutine reporting(h, m, x)
  real(8) :: h(m), x(1000)
  x(1000) = -1
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 1000
    if (x(i) < 0) then
      print *, 'negative', i
      stop 1
    end if
    k = int(x(i)) + 2
    h(k) = h(k) + 1
  end do
  print *, h
end
