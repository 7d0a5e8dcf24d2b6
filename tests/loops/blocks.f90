! Loops that the user has cut into blocks, of a size that is known only at run time.
! RUN: %verdicts
! RUN: %compare -O1
subroutine turn(a, b, n, side)
  integer :: side
  real(8) :: a(n, n), b(n, n)
  ! CHECK: :[[@LINE+1]]: parallelized
  do jt = 1, n, side
    do it = 1, n, side
      do j = jt, min(n, jt + side - 1)
        do i = it, min(n, it + side - 1)
          b(j, i) = b(j, i) + a(i, j)
          a(i, j) = a(i, j) + 1
        end do
      end do
    end do
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do jt = n, 1, -side
    call halve(a, n, max(1, jt - side + 1), jt)
  end do
  ! Neighbouring blocks share a column.
  ! CHECK: :[[@LINE+1]]: {{sequential|pipelined}}: 'b' is written
  do jt = 1, n, side
    call halve(b, n, jt, min(n, jt + side))
  end do
end

subroutine halve(a, n, first, last)
  integer :: first
  real(8) :: a(n, n)
  do j = first, last
    do i = 2, n
      a(i, j) = (a(i, j) + a(i - 1, j))/2
    end do
  end do
end

program blocks
  real(8) :: a(37, 37), b(37, 37)
  do k = -3, 40, 4
    a = reshape([(mod(i*i, 31), i=1, 37*37)], shape(a))
    b = 1
    call turn(a, b, 37, k)
    print *, a(::6, ::3), b(::5, ::4)
  end do
end
